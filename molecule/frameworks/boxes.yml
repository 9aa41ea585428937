---
boxes:
  builder: {flavour: warm}
mounts:
  /mnt/standins: ../../tests/standins
