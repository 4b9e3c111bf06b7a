apiVersion: apps/v1
kind: Deployment
metadata:
  name: gpu-operator
spec:
  selector:
    matchLabels: {app: gpu-operator}
  template:
    metadata:
      labels: {app: gpu-operator}
    spec:
      priorityClassName: system-node-critical
      tolerations: {{ toJson .Values.operator.tolerations }}
      containers:
        - name: gpu-operator
          image: placeholder.example/gpu-operator:{{ .Chart.AppVersion }}
