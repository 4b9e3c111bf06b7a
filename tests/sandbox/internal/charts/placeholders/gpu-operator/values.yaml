driver: {enabled: true}
toolkit: {enabled: true, installDir: /usr/local/nvidia}
devicePlugin:
  enabled: true
  config: {create: false, name: "", default: "", data: {}}
mig: {strategy: single}
migManager: {enabled: true}
validator: {}
cdi: {enabled: true}
hostPaths: {rootFS: /, driverInstallDir: /run/nvidia/driver}
daemonsets:
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
operator:
  tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}]
nfd: {enabled: true}
node-feature-discovery:
  worker:
    tolerations:
      - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
