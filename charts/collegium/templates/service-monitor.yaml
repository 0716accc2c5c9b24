{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "collegium.metadata" (list $ "metrics") | nindent 2 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: collegium
      app.kubernetes.io/instance: {{ $.Release.Name | quote }}
  endpoints:
    - port: http
      interval: {{ .interval }}
      # `namespace` is the campaign's, not that of the pod which reports it.
      honorLabels: true
      {{- with $.Values.monitoring.tokenSecret }}
      authorization: {credentials: {name: {{ . | quote }}, key: token}}
      {{- end }}
{{- end }}
{{- end }}
