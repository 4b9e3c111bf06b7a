config:
  fixture:resources:
    kubernetes: {type: "pulumi:providers:kubernetes", inputs: {context: sandbox}}
    kueue:
      type: kubernetes:helm.sh/v3:Release
      provider: kubernetes
      inputs:
        name: kueue
        chart: kueue
        version: 0.19.2
        namespace: kueue-system
        createNamespace: true
        repositoryOpts: {repo: "${charts}"}
