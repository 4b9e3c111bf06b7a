# yaml-language-server: $schema=../../schema/stack.json
# Proves a GPU with TensorFlow on a cluster whose nodes offer GPUs already.
config:
  gpukube:cloud: existing
  gpukube:existing: {context: sandbox}
  gpukube:operator: {enabled: false}
  gpukube:sample: tensorflow
