# The marks of each type of layer that Python describes.

draw_layer <- function(layer) {
  x <- layer[["x"]]
  y <- layer[["y"]]
  color <- layer$color
  switch(layer$type,
    line = ,
    step = graphics::matlines(x, y,
      type = if (layer$type == "step") "s" else "l", col = color, lty = 1,
      lwd = if (is.matrix(y)) 0.7 else 1.8
    ),
    band = {
      known <- is.finite(x + layer$lower + layer$upper)
      graphics::polygon(c(x[known], rev(x[known])), c(layer$lower[known], rev(layer$upper[known])),
        col = grDevices::adjustcolor(color, 0.18), border = NA
      )
    },
    points = graphics::points(x, y,
      pch = 16, cex = if (length(x) < 300) 0.8 else 0.5, col = grDevices::adjustcolor(color, 0.75)
    ),
    rings = graphics::points(x, y, cex = 1.8, lwd = 1.5, col = color),
    bars = graphics::rect(0 * x, y - 0.35, x, y + 0.35, col = color, border = NA),
    intervals = {
      graphics::segments(layer$lower, y, layer$upper, y, col = color, lwd = 1.5)
      graphics::points(x, y, pch = 16, col = color)
    },
    hrule = graphics::abline(h = y, lty = 2, col = "grey60"),
    vrule = graphics::abline(v = x, lty = 2, col = "grey60"),
    contour = for (curve in grDevices::contourLines(x, y, t(layer$z), levels = 0)) {
      graphics::lines(curve, col = color)
    },
    regions = draw_cells(layer, tint(layer$colors), c(-0.5, length(layer$colors) - 0.5)),
    image = draw_cells(layer, ramp(layer), layer$limits),
    refuse("structsvm cannot draw a layer of type ", layer$type, ".")
  )
}

tint <- function(colors) grDevices::rgb(0.8 + 0.2 * t(grDevices::col2rgb(colors)) / 255)

ramp <- function(layer) grDevices::colorRampPalette(layer$colors)(101)

cell_edges <- function(centres) {
  half <- if (length(centres) > 1) diff(range(centres)) / (length(centres) - 1) / 2 else 0.5
  seq(centres[1] - half, centres[length(centres)] + half, length.out = length(centres) + 1)
}

draw_cells <- function(layer, colors, limits) {
  share <- (layer$z - limits[1]) / max(diff(limits), .Machine$double.xmin)
  cells <- colors[pmin(pmax(ceiling(share * length(colors)), 1), length(colors))]
  cells <- matrix(replace(cells, is.na(cells), "#DDDDDD"), nrow(layer$z))
  x <- range(cell_edges(layer$x))
  y <- range(cell_edges(layer$y))
  from_top <- grDevices::as.raster(cells[rev(seq_len(nrow(cells))), , drop = FALSE])
  graphics::rasterImage(from_top, x[1], y[1], x[2], y[2], interpolate = FALSE)
}

# An image's colour key, in the right margin.
draw_key <- function(layer) {
  x <- graphics::grconvertX(graphics::grconvertX(1, "npc", "lines") + c(0.4, 1), "lines")
  y <- graphics::grconvertY(c(0, 1), "npc")
  bar <- grDevices::as.raster(matrix(rev(ramp(layer))))
  graphics::rasterImage(bar, x[1], y[1], x[2], y[2], xpd = NA)
  ticks <- pretty(layer$limits)
  ticks <- ticks[ticks >= layer$limits[1] & ticks <= layer$limits[2]]
  at <- graphics::grconvertY((ticks - layer$limits[1]) / diff(layer$limits), "npc")
  graphics::axis(4, at, format(ticks), line = 1, lwd = 0, lwd.ticks = 1, cex.axis = 0.8)
  graphics::mtext(shorten(layer$label, 36), 4, line = 2.8, cex = 0.85 * graphics::par("cex"))
}
