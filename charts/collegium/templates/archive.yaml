{{- $part := list $ "archive" -}}
{{- $storage := .Values.archive.storage -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "collegium.metadata" $part | nindent 2 }}
spec:
  # The volume has one writer.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "collegium.selector" $part | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "collegium.labels" $part | nindent 8 }}
      annotations:
        collegium.dev/providers: {{ include "collegium.providers" . | sha256sum | quote }}
    spec:
      {{- include "collegium.pod" $part | nindent 6 }}
      automountServiceAccountToken: false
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
            {{- with .Values.archive.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          {{- include "collegium.probes" "http" | nindent 10 }}
          volumeMounts:
            - {name: state, mountPath: /var/lib/collegium}
            - {name: settings, mountPath: /etc/collegium, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: state
          persistentVolumeClaim:
            claimName: {{ $storage.existingClaim | default (include "collegium.name" $part) | quote }}
        - name: settings
          configMap: {name: {{ include "collegium.name" (list $ "settings") }}}
        - {name: tmp, emptyDir: {}}
---
{{ include "collegium.service" $part }}
{{- if not $storage.existingClaim }}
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
