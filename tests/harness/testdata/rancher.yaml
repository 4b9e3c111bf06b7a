config:
  rancher2:apiUrl: https://rancher.example
  fixture:resources:
    keys:
      type: rancher2:index/cloudCredential:CloudCredential
      inputs: {amazonec2CredentialConfig: {accessKey: demo, secretKey: demo}}
    machine:
      type: rancher2:index/machineConfigV2:MachineConfigV2
      inputs:
        generateName: gpu
        amazonec2Config: {ami: ami-0, region: us-east-1, zone: a, vpcId: vpc-0, subnetId: subnet-0, securityGroups: [nodes], instanceType: g4dn.12xlarge}
    cluster:
      type: rancher2:index/clusterV2:ClusterV2
      inputs:
        kubernetesVersion: v1.35.7+rke2r1
        cloudCredentialSecretName: ${keys.id}
        rkeConfig:
          machinePools:
            - {name: control, etcdRole: true, controlPlaneRole: true, machineConfig: {kind: "${machine.kind}", name: "${machine.name}"}}
            - {name: gpu, workerRole: true, quantity: 2, machineLabels: {pool: gpu}, machineConfig: {kind: "${machine.kind}", name: "${machine.name}"}}
    kubernetes: {type: "pulumi:providers:kubernetes", inputs: {kubeconfig: "${cluster.kubeConfig}"}}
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
