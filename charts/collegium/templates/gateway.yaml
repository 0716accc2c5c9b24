{{- $part := list $ "gateway" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "collegium.metadata" $part | nindent 2 }}
spec:
  replicas: {{ .Values.gateway.replicas }}
  selector:
    matchLabels:
      {{- include "collegium.selector" $part | nindent 6 }}
  template:
    metadata:
      {{- include "collegium.podMetadata" (append $part (include "collegium.providers" .)) | nindent 6 }}
    spec:
      {{- include "collegium.pod" $part | nindent 6 }}
      automountServiceAccountToken: false
      # Time for open calls to end: one that is cut off counts at the most that it could have cost.
      terminationGracePeriodSeconds: 30
      containers:
        - {{- include "collegium.container" $part | nindent 10 }}
          command: [python, -m, collegium_gateway]
          args: [--host=0.0.0.0, --port=8080, --providers=/etc/collegium/providers.json]
          env:
            {{- include "collegium.signingKey" . | nindent 12 }}
            - name: COLLEGIUM_ARCHIVE_URL
              value: http://{{ include "collegium.name" (list $ "archive") }}.{{ .Release.Namespace }}.svc:8080
            {{- range $name, $provider := .Values.providers }}
            {{- with $provider.keySecret }}
            - name: {{ include "collegium.keyVariable" $name }}
              valueFrom:
                secretKeyRef: {{ toJson . }}
            {{- end }}
            {{- end }}
            {{- include "collegium.caVariables" . | nindent 12 }}
            {{- with .Values.gateway.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          {{- include "collegium.probes" "http" | nindent 10 }}
          volumeMounts:
            - {name: settings, mountPath: /etc/collegium, readOnly: true}
            {{- include "collegium.caMount" . | nindent 12 }}
      volumes:
        - name: settings
          configMap: {name: {{ include "collegium.name" (list $ "settings") }}}
        {{- include "collegium.caVolume" . | nindent 8 }}
---
{{ include "collegium.service" $part }}
{{ include "collegium.disruptionBudget" $part }}
