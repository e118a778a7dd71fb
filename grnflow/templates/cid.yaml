# Which genes hang together with a gene of interest? Run with: grnflow run recipe.yaml
version: 1
name: paths
seed: 0

inputs:
  # For your own data, replace the `simulate` line with a table of genes x samples:
  # expression: expression.tsv
  # samples: samples.tsv  # a row for each sample: its condition, time, batch
  simulate: {model: six-node, samples: 100}

roles:
  # A file with one gene to a line, a list, or all. Only the roles give an edge its direction.
  sources: [A11, A21, B]  # genes that may regulate
  targets: all            # genes that may be regulated

engine:
  name: cid
  start: [A11]  # paths grow from these genes; default: every source
  layers: 3     # the greatest distance from the start

significance:
  alpha: 0.05

export: [graphml]  # for Cytoscape; `grnflow plugins` lists the other formats
