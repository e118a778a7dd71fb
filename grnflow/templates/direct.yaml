# Which regulator acts on which gene, genome-wide? Run with: grnflow run recipe.yaml
version: 1
name: genome
seed: 0

inputs:
  # For your own data, replace the `simulate` line with a table of genes x samples:
  # expression: expression.tsv
  # samples: samples.tsv  # a row for each sample: its condition, time, batch
  simulate: {model: syntren, genes: 300, samples: 150}

roles:
  # A file with one gene to a line, a list, or all.
  sources: {simulated: regulators}  # the candidates, such as all transcription factors
  targets: all

# Known or likely edges, or promoters and motifs, help a great deal:
# prior: dapseq.tsv

engine:
  name: direct

# Simulated data brings its own truth. To score your own network:
# evaluate:
#   edges: known_edges.tsv

export: [graphml]  # for Cytoscape; `grnflow plugins` lists the other formats
