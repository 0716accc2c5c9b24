{{- $part := list $ "operator" -}}
apiVersion: v1
kind: Pod
metadata:
  {{- include "collegium.metadata" (list $ "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  {{- include "collegium.pod" $part | nindent 2 }}
  restartPolicy: Never
  automountServiceAccountToken: false
  containers:
    - {{- include "collegium.container" $part | nindent 6 }}
      command:
        - python
        - -c
        - |
          import sys
          from urllib.request import urlopen

          archive, gateway, operator = sys.argv[1:]
          urlopen(f"http://{archive}:8080/healthz", timeout=10)
          urlopen(f"http://{gateway}:8080/healthz", timeout=10)
          metrics = urlopen(f"http://{operator}:8080/metrics", timeout=10).read()
          if b"collegium_operator_archive_reachable 1" not in metrics:
              sys.exit("The operator cannot read the archive. Its log says why.")
      args:
        {{- range list "archive" "gateway" "operator" }}
        - {{ include "collegium.name" (list $ .) }}
        {{- end }}
