config:
  aws:region: us-east-1
  fixture:resources:
    vpc: {type: "aws:ec2/vpc:Vpc", inputs: {cidrBlock: 10.0.0.0/16}}
    a: {type: "aws:ec2/subnet:Subnet", inputs: {vpcId: "${vpc.id}", cidrBlock: 10.0.0.0/20, availabilityZoneId: use1-az1}}
    b: {type: "aws:ec2/subnet:Subnet", inputs: {vpcId: "${vpc.id}", cidrBlock: 10.0.16.0/20, availabilityZoneId: use1-az2}}
    role: {type: "aws:iam/role:Role", inputs: {assumeRolePolicy: "{}"}}
    cluster:
      type: aws:eks/cluster:Cluster
      inputs:
        roleArn: ${role.arn}
        version: "1.34"
        accessConfig: {authenticationMode: API, bootstrapClusterCreatorAdminPermissions: true}
        vpcConfig: {subnetIds: ["${a.id}", "${b.id}"]}
    disks: {type: "aws:eks/addon:Addon", inputs: {clusterName: "${cluster.name}", addonName: aws-ebs-csi-driver}}
    system:
      type: aws:eks/nodeGroup:NodeGroup
      inputs:
        clusterName: ${cluster.name}
        nodeRoleArn: ${role.arn}
        subnetIds: ["${a.id}"]
        scalingConfig: {minSize: 1, desiredSize: 1, maxSize: 2}
    template:
      type: aws:ec2/launchTemplate:LaunchTemplate
      inputs:
        instanceType: p5.48xlarge
        userData: c3lzY3RsIHZtLm5yX2h1Z2VwYWdlcz0xMDI0 # sysctl vm.nr_hugepages=1024
        networkInterfaces: [{interfaceType: efa}, {interfaceType: efa-only, networkCardIndex: 1, deviceIndex: 1}]
    gpu:
      type: aws:eks/nodeGroup:NodeGroup
      ignore: [scalingConfig.desiredSize]
      inputs:
        clusterName: ${cluster.name}
        nodeRoleArn: ${role.arn}
        subnetIds: ["${b.id}"]
        amiType: AL2023_x86_64_NVIDIA
        launchTemplate: {id: "${template.id}", version: "${template.latestVersion}"}
        scalingConfig: {minSize: 0, desiredSize: 0, maxSize: 4}
        labels: {pool: gpu}
        taints: [{key: nvidia.com/gpu, value: present, effect: NO_SCHEDULE}]
    kubernetes:
      type: pulumi:providers:kubernetes
      after: [system]
      inputs:
        clusterIdentifier: ${cluster.id}
        kubeconfig: >-
          {"apiVersion": "v1", "kind": "Config", "current-context": "c",
          "clusters": [{"name": "c", "cluster": {"server": "${cluster.endpoint}", "certificate-authority-data": "${cluster.certificateAuthority.data}"}}],
          "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}],
          "users": [{"name": "c", "user": {"exec": {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "aws"}}}]}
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
        values:
          driver: {enabled: false}
          devicePlugin:
            config:
              create: true
              name: sharing
              data:
                two: "{version: v1, sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 2}]}}}"
    efa:
      type: kubernetes:helm.sh/v3:Release
      provider: kubernetes
      inputs:
        name: aws-efa-k8s-device-plugin
        chart: aws-efa-k8s-device-plugin
        version: v0.5.30
        namespace: kube-system
        createNamespace: true
        repositoryOpts: {repo: "${charts}"}
        values: {tolerations: [{operator: Exists}]}
    autoscaler:
      type: kubernetes:helm.sh/v3:Release
      provider: kubernetes
      inputs:
        name: cluster-autoscaler
        chart: cluster-autoscaler
        version: 9.59.0
        namespace: kube-system
        createNamespace: true
        repositoryOpts: {repo: "${charts}"}
        values: {awsRegion: us-east-1, autoDiscovery: {clusterName: "${cluster.name}"}}
