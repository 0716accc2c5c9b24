{{- $part := list $ "archive" -}}
{{- $storage := .Values.archive.storage -}}
{{- $database := (.Values.archive.database).urlSecret -}}
{{- $blobs := .Values.archive.blobs | default dict -}}
{{- $replicas := .Values.archive.replicas | default 1 | int -}}
{{- $settings := print (include "collegium.providers" .) (include "collegium.archiveSettings" .) -}}
{{- if ne (empty $database) (empty $blobs.url) -}}
{{- fail "archive.database.urlSecret and archive.blobs.url go together; give both, or neither" -}}
{{- end -}}
{{- if and (gt $replicas 1) (not $database) -}}
{{- fail "archive.replicas above 1 needs archive.database and archive.blobs, because a volume has one writer" -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- /* On servers it is another Deployment, since an upgrade cannot always take a volume away from one. */}}
  name: {{ include "collegium.name" $part }}{{ if $database }}-replicas{{ end }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "collegium.labels" $part | nindent 4 }}
spec:
  replicas: {{ $replicas }}
  # A volume has one writer, and an old replica must not write to a database that a new one has migrated.
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "collegium.selector" $part | nindent 6 }}
  template:
    metadata:
      {{- include "collegium.podMetadata" (append $part $settings) | nindent 6 }}
    spec:
      {{- include "collegium.pod" $part | nindent 6 }}
      serviceAccountName: {{ include "collegium.name" $part }}
      automountServiceAccountToken: {{ (.Values.access).kubernetesLogin | default false }}
      terminationGracePeriodSeconds: 10
      containers:
        - {{- include "collegium.container" $part | nindent 10 }}
          command: [python, -m, collegium_archive]
          args:
            # A folder of its own, because a volume's root may hold lost+found and belongs to root.
            - --state=/var/lib/collegium/state
            - --host=0.0.0.0
            - --port=8080
            - --providers=/etc/collegium/providers.json
            - --settings=/etc/collegium/archive.yaml
            {{- if .Values.archive.arxiv }}
            - --arxiv
            {{- end }}
            {{- with .Values.archive.qdrantUrl }}
            - {{ printf "--qdrant-url=%s" . | quote }}
            {{- end }}
          env:
            {{- include "collegium.signingKey" . | nindent 12 }}
            - {name: HOME, value: /tmp}
            # A task's items may come from Hugging Face.
            - {name: HF_HUB_OFFLINE, value: "0"}
            - {name: HF_HOME, value: /var/lib/collegium/huggingface}
            {{- if $database }}
            - {name: COLLEGIUM_DATABASE, valueFrom: {secretKeyRef: {{ toJson $database }}}}
            - {name: COLLEGIUM_BLOBS, value: {{ $blobs.url | quote }}}
            {{- end }}
            {{- with $blobs.endpoint }}
            - {name: AWS_ENDPOINT_URL, value: {{ . | quote }}}
            {{- end }}
            {{- with .Values.monitoring.tokenSecret }}
            - {name: COLLEGIUM_METRICS_TOKEN, valueFrom: {secretKeyRef: {name: {{ . | quote }}, key: token}}}
            {{- end }}
            {{- range $name, $one := .Values.notifications }}
            - {name: {{ include "collegium.urlVariable" $name }}, valueFrom: {secretKeyRef: {{ toJson $one.urlSecret }}}}
            {{- end }}
            {{- include "collegium.caVariables" . | nindent 12 }}
            {{- with .Values.archive.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with $blobs.credentialsSecret }}
          envFrom:
            - secretRef: {name: {{ . | quote }}}
          {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          {{- include "collegium.probes" "http" | nindent 10 }}
          volumeMounts:
            - {name: state, mountPath: /var/lib/collegium}
            - {name: settings, mountPath: /etc/collegium, readOnly: true}
            {{- include "collegium.caMount" . | nindent 12 }}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: state
          {{- if $database }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim:
            claimName: {{ $storage.existingClaim | default (include "collegium.name" $part) | quote }}
          {{- end }}
        - name: settings
          configMap: {name: {{ include "collegium.name" (list $ "settings") }}}
        {{- include "collegium.caVolume" . | nindent 8 }}
        - {name: tmp, emptyDir: {}}
---
{{ include "collegium.service" $part }}
{{ include "collegium.disruptionBudget" $part }}
{{- if not (or $database $storage.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "collegium.metadata" $part | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
spec:
  accessModes: [ReadWriteOnce]
  {{- with $storage.className }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests: {storage: {{ $storage.size | quote }}}
{{- end }}
