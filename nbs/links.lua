function Link(link)
  -- nbdev adds "source" links, but the project has no public repository for them to reach.
  if link.target:find("blob/main/") then
    return {}
  end
  -- README.md lies one folder above the notebooks that it links to.
  if not quarto.doc.is_format("html:js") and link.target:find("%.ipynb$") then
    link.target = "nbs/" .. link.target
    return link
  end
end
