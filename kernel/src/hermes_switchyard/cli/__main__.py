from . import main

raise SystemExit(main(prog="hermes switchyard"))
