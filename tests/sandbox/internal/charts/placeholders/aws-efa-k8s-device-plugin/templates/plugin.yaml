apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: aws-efa-k8s-device-plugin
spec:
  selector:
    matchLabels: {name: aws-efa-k8s-device-plugin}
  template:
    metadata:
      labels: {name: aws-efa-k8s-device-plugin}
    spec:
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      containers:
        - name: aws-efa-k8s-device-plugin
          image: placeholder.example/aws-efa-k8s-device-plugin
