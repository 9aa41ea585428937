---
boxes:
  spark:
