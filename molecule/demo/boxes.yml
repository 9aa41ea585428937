---
boxes:
  spark-1: {flavour: arm64}
  spark-2: {flavour: arm64}
