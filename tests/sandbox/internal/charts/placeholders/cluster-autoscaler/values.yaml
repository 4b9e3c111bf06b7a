cloudProvider: aws
awsRegion: ""
autoDiscovery: {clusterName: ""}
image: {repository: registry.k8s.io/autoscaling/cluster-autoscaler, tag: v1.35.0}
rbac:
  serviceAccount: {name: ""}
extraArgs: {}
expanderPriorities: {}
nodeSelector: {}
tolerations: []
