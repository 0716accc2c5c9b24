{{/* Templates that name a part take (list $ "part"). */}}

{{- define "collegium.name" -}}
{{- printf "%s-%s" ((first .).Release.Name | trunc 45 | trimSuffix "-") (last .) -}}
{{- end -}}

{{- define "collegium.selector" -}}
app.kubernetes.io/name: collegium
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "collegium.labels" -}}
{{ include "collegium.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end -}}

{{- define "collegium.metadata" -}}
name: {{ include "collegium.name" . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "collegium.labels" . | nindent 2 }}
{{- end -}}

{{- define "collegium.service" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "collegium.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "collegium.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
{{- end -}}

{{- define "collegium.pod" -}}
{{- $values := (first .).Values -}}
{{- $part := index $values (last .) -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
imagePullSecrets: {{ toJson $values.image.pullSecrets }}
nodeSelector: {{ toJson $part.nodeSelector }}
tolerations: {{ toJson $part.tolerations }}
{{- end -}}

{{- define "collegium.container" -}}
{{- $values := (first .).Values -}}
name: {{ last . }}
image: {{ $values.image.name | quote }}
imagePullPolicy: {{ $values.image.pullPolicy }}
resources: {{ toJson (index $values (last .)).resources }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}

{{/* Takes the name of the port that serves /healthz. */}}
{{- define "collegium.probes" -}}
startupProbe:
  httpGet: {path: /healthz, port: {{ . }}}
  periodSeconds: 2
  timeoutSeconds: 5
  failureThreshold: 300
readinessProbe:
  httpGet: {path: /healthz, port: {{ . }}}
  periodSeconds: 5
  timeoutSeconds: 5
  failureThreshold: 6
livenessProbe:
  httpGet: {path: /healthz, port: {{ . }}}
  periodSeconds: 20
  timeoutSeconds: 10
  failureThreshold: 6
{{- end -}}

{{- define "collegium.signingKey" -}}
- name: COLLEGIUM_SIGNING_KEY
  valueFrom:
    secretKeyRef: {name: {{ .Values.signingKeySecret | quote }}, key: key}
{{- end -}}

{{/* Takes a provider's name. */}}
{{- define "collegium.keyVariable" -}}
COLLEGIUM_KEY_{{ . | upper | replace "-" "_" }}
{{- end -}}

{{- define "collegium.providers" -}}
{{- $providers := dict -}}
{{- range $name, $provider := .Values.providers -}}
  {{- $entry := omit $provider "keySecret" -}}
  {{- if $provider.keySecret -}}
    {{- $_ := set $entry "keyEnv" (include "collegium.keyVariable" $name) -}}
  {{- end -}}
  {{- $_ := set $providers $name $entry -}}
{{- end -}}
{{- toPrettyJson (dict "providers" $providers) -}}
{{- end -}}

{{- define "collegium.operatorSettings" -}}
namespace: {{ .Release.Namespace | quote }}
namespaces: {{ toJson .Values.namespaces }}
image: {{ .Values.image.name | quote }}
cudaImage: {{ .Values.image.cuda | default (printf "%s-cuda" .Values.image.name) | quote }}
pullPolicy: {{ .Values.image.pullPolicy }}
signingKeySecret: {{ .Values.signingKeySecret | quote }}
{{- range $part := list "archive" "gateway" }}
{{ $part }}:
  name: {{ include "collegium.name" (list $ $part) }}
  port: 8080
  selector:
    {{- include "collegium.selector" (list $ $part) | nindent 4 }}
{{- end }}
workloads: {{ toJson .Values.workloads }}
packages: {{ toJson (.Values.packages | default dict) }}
{{- end -}}
