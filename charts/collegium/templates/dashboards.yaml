{{- with .Values.monitoring.dashboards }}
{{- if .enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "collegium.metadata" (list $ "dashboards") | nindent 2 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  {{- range $path, $_ := $.Files.Glob "monitoring/dashboards/*.yaml" }}
  {{- $uid := printf "collegium-%s" (base $path | trimSuffix ".yaml") }}
  {{ $uid }}.json: |
    {{- include "collegium.dashboard" (list $uid ($.Files.Get $path | fromYaml)) | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
