apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "collegium.metadata" (list $ "settings") | nindent 2 }}
data:
  providers.json: |
    {{- include "collegium.providers" . | nindent 4 }}
  archive.yaml: |
    {{- include "collegium.archiveSettings" . | nindent 4 }}
  operator.yaml: |
    {{- include "collegium.operatorSettings" . | nindent 4 }}
