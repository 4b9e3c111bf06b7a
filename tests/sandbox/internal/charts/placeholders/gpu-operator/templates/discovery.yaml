{{- if .Values.nfd.enabled }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ .Release.Name }}-node-feature-discovery-worker
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: node-feature-discovery, role: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: node-feature-discovery, role: worker}
    spec:
      priorityClassName: system-node-critical
      tolerations: {{ (index .Values "node-feature-discovery").worker.tolerations | toJson }}
      containers:
        - name: worker
          image: placeholder.example/node-feature-discovery
{{- end }}
