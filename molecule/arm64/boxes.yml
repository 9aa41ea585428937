---
boxes:
  spark: {flavour: arm64}
