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
        contents: guides/*.ipynb
      - section: Library
        contents: library/*.ipynb
