{{/* Takes (list uid description), where the description is a file of monitoring/dashboards. Gives Grafana's JSON. */}}
{{- define "collegium.dashboard" -}}
{{- $description := last . -}}
{{- $source := dict "type" "prometheus" "uid" "${datasource}" -}}

{{- $variables := list (dict "name" "datasource" "type" "datasource" "query" "prometheus") -}}
{{- range $description.variables -}}
  {{- $variables = append $variables (merge (dict "type" "query" "datasource" $source "refresh" 2 "sort" 1) .) -}}
{{- end -}}

{{- $panels := list -}}
{{- range $index, $panel := $description.panels -}}
  {{- $isStat := eq (toString $panel.type) "stat" -}}
  {{- $target := dict "refId" "A" "expr" $panel.query "legendFormat" $panel.legend "instant" $isStat -}}
  {{- $panels = append $panels (dict
    "id" (add1 $index)
    "title" $panel.title
    "type" ($panel.type | default "timeseries")
    "datasource" $source
    "gridPos" (dict "x" (mul 12 (mod $index 2)) "y" (mul 8 (div $index 2)) "w" 12 "h" 8)
    "fieldConfig" (dict "defaults" (dict "unit" ($panel.unit | default "none")) "overrides" list)
    "options" (ternary (dict "textMode" "name" "graphMode" "none" "colorMode" "none") dict $isStat)
    "targets" (list $target)
  ) -}}
{{- end -}}

{{- toPrettyJson (dict
  "uid" (first .)
  "title" $description.title
  "tags" (list "collegium")
  "schemaVersion" 39
  "refresh" "30s"
  "time" (dict "from" "now-12h" "to" "now")
  "templating" (dict "list" $variables)
  "panels" $panels
) -}}
{{- end -}}
