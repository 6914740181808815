project:
  type: website
  output-dir: _docs

filters:
  - links.lua

format:
  html:
    # These two settings keep every page free of outside hosts.
    theme: default
    html-math-method: mathml
    css: styles.css
    include-after-body: narrow.html
    lightbox: true
    toc: true
    code-overflow: wrap
    grid:
      body-width: 900px

website:
  title: prescient-nb
  search: true
  page-navigation: true
  sidebar:
    style: docked
    collapse-level: 1
    contents:
      - text: Home
        href: index.ipynb
      - auto: "[01]*.ipynb"
      - section: Guides
        contents:
          - guides/your_own_data.ipynb
          - guides/explorer.ipynb
          - guides/worm.ipynb
          - guides/scanpy_and_cellrank.ipynb
          - guides/large_jobs.ipynb
          - guides/reference.ipynb
          - guides/limits.ipynb
          - guides/departures.ipynb
          - guides/benchmarks.ipynb
          - guides/developing.ipynb
      - section: Internals
        contents:
          - section: base
            contents: library/base/*.ipynb
          - section: numerics
            contents: library/numerics/*.ipynb
          - section: io
            contents: library/io/*.ipynb
          - section: cells
            contents: library/cells/*.ipynb
          - section: landscape
            contents: library/landscape/*.ipynb
          - section: experiments
            contents: library/experiments/*.ipynb
          - section: analysis
            contents: library/analysis/*.ipynb
          - section: datasets
            contents: library/datasets/*.ipynb
          - section: pl
            contents: library/pl/*.ipynb
          - section: cli
            contents: library/cli/*.ipynb
          - library/gene_sets.ipynb
          - library/synthetic.ipynb
          - library/steady_states.ipynb
