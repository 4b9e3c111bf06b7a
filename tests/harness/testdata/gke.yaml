config:
  gcp:project: demo
  gcp:zone: us-central1-a
  fixture:resources:
    network: {type: "gcp:compute/network:Network", inputs: {autoCreateSubnetworks: false}}
    cluster:
      type: gcp:container/cluster:Cluster
      inputs:
        location: us-central1-a
        network: ${network.id}
        initialNodeCount: 1
        removeDefaultNodePool: true
        deletionProtection: false
        ipAllocationPolicy: {clusterSecondaryRangeName: pods}
        privateClusterConfig: {enablePrivateNodes: true, masterIpv4CidrBlock: 172.16.0.0/28}
    system:
      type: gcp:container/nodePool:NodePool
      inputs: {cluster: "${cluster.id}", nodeCount: 1, nodeConfig: {machineType: e2-standard-4}}
    gpu:
      type: gcp:container/nodePool:NodePool
      inputs:
        cluster: ${cluster.id}
        autoscaling: {totalMaxNodeCount: 2}
        nodeConfig:
          machineType: g2-standard-4
          guestAccelerators: [{type: nvidia-l4, count: 1, gpuDriverInstallationConfig: {gpuDriverVersion: LATEST}}]
          labels: {pool: gpu}
          taints: [{key: nvidia.com/gpu, value: present, effect: NO_SCHEDULE}]
    kubernetes:
      type: pulumi:providers:kubernetes
      after: [system]
      inputs:
        clusterIdentifier: ${cluster.id}
        kubeconfig: >-
          {"apiVersion": "v1", "kind": "Config", "current-context": "c",
          "clusters": [{"name": "c", "cluster": {"server": "https://${cluster.endpoint}", "certificate-authority-data": "${cluster.masterAuth.clusterCaCertificate}"}}],
          "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}],
          "users": [{"name": "c", "user": {"exec": {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "gke-gcloud-auth-plugin"}}}]}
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
        values: {driver: {enabled: false}, devicePlugin: {enabled: false}}
