---
# TensorFlow without a build, from the wheels that Qanatpharma publishes as tensorflow-2.21.0-cuda13-aarch64.
# Download the one for the boxes' Python, or give its address as the url. Then:
#   ansible-playbook site.yml -i inventories/tensorflow-prebuilt.yml -K
sparks:
  hosts:
    spark-abcd.local:
  vars:
    gb10_recipes: [tensorflow]
    gb10_tensorflow_origin: url
    gb10_tensorflow_wheels:
      - url: ~/Downloads/tensorflow-2.21.0-cp312-cp312-linux_aarch64.whl
        # The publisher gives none. The first run refuses the wheel and prints its hash: put that here if you trust it.
        sha256: ""
