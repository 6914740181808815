-- The same index page makes the site's home and README.md. These mend it for the second.
if quarto.doc.is_format("html:js") then
  return {}
end

function Link(link)
  -- Only the site has an anchor for each call.
  if link.target:find("reference%.ipynb#") then
    return link.content
  end
  -- README.md lies one folder above the notebooks that it links to.
  if link.target:find("%.ipynb") then
    link.target = "nbs/" .. link.target
    return link
  end
end

function Image(image)
  return pandoc.Image(image.attributes["fig-alt"] or image.caption, image.src)
end
