{{- $config := .Values.devicePlugin.config }}
{{- $spec := pick .Values "driver" "toolkit" "mig" "migManager" "validator" "cdi" "hostPaths" "daemonsets" }}
{{- $plugin := set (omit .Values.devicePlugin "config") "config" (pick $config "name" "default") }}
apiVersion: nvidia.com/v1
kind: ClusterPolicy
metadata:
  name: cluster-policy
spec: {{ set $spec "devicePlugin" $plugin | toJson }}
{{- if $config.create }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ required "devicePlugin.config.name is needed to create the ConfigMap" $config.name }}
data: {{ toJson $config.data }}
{{- end }}
