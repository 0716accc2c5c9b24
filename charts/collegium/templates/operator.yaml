{{- $part := list $ "operator" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "collegium.metadata" $part | nindent 2 }}
spec:
  # Kopf has no leader election.
  replicas: {{ .Values.operator.replicas }}
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "collegium.selector" $part | nindent 6 }}
  template:
    metadata:
      {{- include "collegium.podMetadata" (append $part (include "collegium.operatorSettings" .)) | nindent 6 }}
    spec:
      {{- include "collegium.pod" $part | nindent 6 }}
      serviceAccountName: {{ include "collegium.name" $part }}
      terminationGracePeriodSeconds: 10
      containers:
        - {{- include "collegium.container" $part | nindent 10 }}
          command: [python, -m, collegium_operator, --settings, /etc/collegium/operator.yaml]
          ports:
            - {name: http, containerPort: 8080}
            - {name: health, containerPort: 8081}
          {{- include "collegium.probes" "health" | nindent 10 }}
          volumeMounts:
            - {name: settings, mountPath: /etc/collegium, readOnly: true}
      volumes:
        - name: settings
          configMap: {name: {{ include "collegium.name" (list $ "settings") }}}
---
{{ include "collegium.service" $part }}
