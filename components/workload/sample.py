import sys

import tensorflow as tf

gpus = tf.config.list_physical_devices("GPU")
if not gpus:
    sys.exit("TensorFlow finds no GPU")
# On a shared card, leave the memory to the other pods.
tf.config.experimental.set_memory_growth(gpus[0], True)
tf.config.set_soft_device_placement(False)
with tf.device("/GPU:0"):
    ones = tf.ones((512, 512))
    product = tf.matmul(ones, ones)
if "GPU" not in product.device or not (product.numpy() == 512).all():
    sys.exit("wrong result on " + product.device)
print("Test PASSED on", tf.config.experimental.get_device_details(gpus[0]).get("device_name"))
