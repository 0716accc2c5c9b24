{{- with .Values.archive.ingress }}
{{- if .enabled }}
{{- $part := list $ "archive" }}
{{- $host := required "archive.ingress.host is empty; give the name at which the archive is to be served" .host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "collegium.metadata" $part | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- with .tlsSecret }}
  tls:
    - {hosts: [{{ $host | quote }}], secretName: {{ . | quote }}}
  {{- end }}
  rules:
    - host: {{ $host | quote }}
      http:
        paths:
          # Not /metrics, which may ask for no token.
          {{- range list "/" "/api" "/campaigns" "/papers" "/view" "/static" "/login" "/logout" "/upload" "/uploads" }}
          - path: {{ . }}
            pathType: {{ eq . "/" | ternary "Exact" "Prefix" }}
            backend:
              service: {name: {{ include "collegium.name" $part }}, port: {name: http}}
          {{- end }}
{{- end }}
{{- end }}
