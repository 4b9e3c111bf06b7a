config:
  fixture:resources:
    cluster: {type: "ovh:CloudProject/kube:Kube", inputs: {serviceName: demo, region: GRA7}}
    gpu:
      type: ovh:CloudProject/kubeNodePool:KubeNodePool
      inputs:
        serviceName: demo
        kubeId: ${cluster.id}
        flavorName: t1-90
        minNodes: 2
        maxNodes: 4
        template:
          metadata: {annotations: {}, finalizers: [], labels: {pool: gpu}}
          spec: {unschedulable: false, taints: []}
    kubernetes: {type: "pulumi:providers:kubernetes", after: [gpu], inputs: {kubeconfig: "${cluster.kubeconfig}"}}
    operator:
      type: kubernetes:helm.sh/v3:Release
      provider: kubernetes
      inputs:
        name: gpu-operator
        chart: gpu-operator
        version: v26.3.3
        namespace: gpu-operator
        createNamespace: true
        repositoryOpts: {repo: "${charts}"}
