{{- $name := printf "%s-%s-cluster-autoscaler" .Release.Name .Values.cloudProvider }}
{{- $account := .Values.rbac.serviceAccount.name | default $name }}
{{- $labels := dict "app.kubernetes.io/name" "aws-cluster-autoscaler" "app.kubernetes.io/instance" .Release.Name | toJson }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec:
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
    spec:
      serviceAccountName: {{ $account }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      containers:
        - name: aws-cluster-autoscaler
          image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
          env: [{name: AWS_REGION, value: {{ quote .Values.awsRegion }}}]
          command:
            - ./cluster-autoscaler
            - --cloud-provider={{ .Values.cloudProvider }}
            - --node-group-auto-discovery=asg:tag=k8s.io/cluster-autoscaler/enabled,k8s.io/cluster-autoscaler/{{ .Values.autoDiscovery.clusterName }}
            {{- range $flag, $value := .Values.extraArgs }}
            - --{{ $flag }}={{ $value }}
            {{- end }}
{{- with .Values.expanderPriorities }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-autoscaler-priority-expander
data:
  # The autoscaler reads a priority only as a number, and Helm's keys are text.
  priorities: {{ regexReplaceAll "\"([0-9]+)\":" (kindIs "string" . | ternary . (toYaml .)) "${1}:" | quote }}
{{- end }}
