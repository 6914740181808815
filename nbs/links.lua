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

function CodeBlock(block)
  -- Where a chapter shows a call's code, the docstring's sections already stand beside it.
  block.text = block.text:gsub('\n\n    [A-Z][a-z]+\n    %-%-%-+\n.-\n    """', '"""')
  return block
end
