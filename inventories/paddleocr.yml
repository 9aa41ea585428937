---
# PaddleOCR-VL on one Spark:
#   ansible-playbook site.yml -i inventories/paddleocr.yml -K
#   /opt/gb10/envs/paddle/bin/paddleocr doc_parser -i page.png
sparks:
  hosts:
    spark-abcd.local:
  vars:
    gb10_recipes: [paddle]
    # The versions that are reported to run on a GB10 with the default Paddle commit.
    gb10_paddle_packages:
      - paddleocr[doc-parser]==3.7.0
      - paddlex==3.7.2
    # OpenCV loads these.
    gb10_paddle_apt: [libgl1, libglib2.0-0t64]
