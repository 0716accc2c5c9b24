{{- if (.Values.backup).schedule }}
{{- $part := list $ "backup" }}
{{- $name := include "collegium.name" $part }}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "collegium.metadata" $part | nindent 2 }}
spec:
  schedule: {{ .Values.backup.schedule | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      template:
        metadata:
          labels:
            {{- include "collegium.labels" $part | nindent 12 }}
            sidecar.istio.io/inject: "false"
        spec:
          {{- /* It runs where the operator does, which also needs only the API server. */}}
          {{- include "collegium.pod" (list $ "operator") | nindent 10 }}
          serviceAccountName: {{ $name }}
          restartPolicy: Never
          containers:
            - {{- include "collegium.container" (list $ "operator") | replace "name: operator" "name: backup" | nindent 14 }}
              command: [collegium, backup, /backups, {{ printf "--keep=%d" (.Values.backup.keep | default 7 | int) }}, {{ printf "--namespace=%s" .Release.Namespace }}]
              volumeMounts:
                - {name: backups, mountPath: /backups}
          volumes:
            - name: backups
              persistentVolumeClaim:
                claimName: {{ required "backup.claim is empty; name the PersistentVolumeClaim that keeps the backups" .Values.backup.claim | quote }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "collegium.metadata" $part | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "collegium.metadata" $part | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [list]}
  - {apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: [{{ .Values.signingKeySecret | quote }}]}
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: ["{{ include "collegium.name" (list $ "archive") }}:8080"]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "collegium.metadata" $part | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
