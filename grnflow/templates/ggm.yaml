# Which regulators stand above a pathway? Run with: grnflow run recipe.yaml
version: 1
name: layers
seed: 0

inputs:
  # For your own data, replace the `simulate` line with a table of genes x samples:
  # expression: expression.tsv
  # samples: samples.tsv  # a row for each sample: its condition, time, batch
  simulate: {model: syntren, genes: 200, samples: 100}

roles:
  # Give each role a file with one gene to a line, or a list: [MYB46, MYB83]
  sources: {simulated: regulators}  # the candidates, such as all transcription factors
  targets: {simulated: pathway}     # the pathway: the bottom layer

# Known or likely edges, or promoters and motifs, help a great deal:
# prior: {promoters: upstream.fa, motifs: jaspar.txt}

engine:
  name: ggm
  layers: 2         # layers of regulators to build, at most
  layer_size: auto  # or 14, "5%" or [14, 16]

significance:
  alpha: 0.05

# Simulated data brings its own truth. To score your own network:
# evaluate:
#   regulators: known_regulators.txt

export: [graphml]  # for Cytoscape; `grnflow plugins` lists the other formats
