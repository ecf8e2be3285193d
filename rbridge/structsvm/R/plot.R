#' Plot a result
#'
#' Draws with base graphics. `x$plot_kinds` lists the plots that a result has, the default first,
#' and `x$plot_data(kind)` gives the numbers behind one.
#'
#' @param x A fit, comparison, study or path.
#' @param kind Such as `"decision"`, `"corrections"`, `"tuning"`, `"theta"` or `"components"`.
#' @param ... The kind's options, such as `groups`, `terms` or `top`.
#' @param axes The names of one or two variables to plot against.
#' @return The plot's description, invisibly. Its `$caption` explains the plot.
#' @examples
#' fit <- svm_mtl(heart_disease ~ age + max_heart_rate | sex, dataset("heart"), C = 1)
#' plot(fit, axes = c("age", "max_heart_rate"))
#' fit$plot_kinds
#' plot(fit, "tuning")
#' @export
plot.structsvm_result <- function(x, kind = NULL, ..., axes = NULL) {
  if (length(axes) > 2) {
    refuse("axes names one or two variables.")
  }
  axes <- stats::setNames(as.list(axes), c("x", "y")[seq_along(axes)])
  described <- python_call(x, "plot_data", c(list(kind, ...), axes))
  panels <- described$panels
  legends <- lapply(panels, legend_entries)
  shared <- length(panels) > 1 && length(unique(legends[lengths(legends) > 0])) == 1

  settings <- graphics::par(c("mfrow", "cex", "mar", "oma", "mgp", "las", "tcl", "bty"))
  if (length(panels) == 1) {
    settings[c("mfrow", "cex", "oma")] <- NULL # It takes its place in the user's own layout.
  } else {
    columns <- ceiling(sqrt(length(panels)))
    graphics::par(mfrow = c(ceiling(length(panels) / columns), columns))
    graphics::par(oma = c(2 * shared, 0, 2, 0))
  }
  on.exit(graphics::par(settings))
  graphics::par(mgp = c(2, 0.5, 0), tcl = -0.3, bty = "l")
  for (i in seq_along(panels)) {
    alone <- length(panels) == 1 && !nzchar(panels[[i]]$title)
    draw_panel(panels[[i]], if (alone) described$title else panels[[i]]$title)
    if (!shared) draw_legend(legends[[i]], "topright", bg = "#FFFFFFCC", box.lty = 0)
  }
  if (length(panels) > 1) {
    graphics::mtext(described$title, outer = TRUE, line = 0.3, font = 2)
  }
  if (shared) {
    entries <- legends[[which.max(lengths(legends))]]
    draw_legend(entries, graphics::grconvertX(0.5, "ndc"), graphics::grconvertY(0, "ndc"),
      xjust = 0.5, yjust = 0, ncol = min(nrow(entries), 5), xpd = NA, bty = "n"
    )
  }
  invisible(described)
}

draw_panel <- function(panel, title) {
  yticks <- shorten(panel$yticks, 24)
  keyed <- Filter(function(layer) layer$type == "image", panel$layers)
  left <- if (length(yticks)) 1.5 + 0.4 * max(nchar(yticks, "width")) else 0
  graphics::par(mar = c(3.2, max(left + nzchar(panel$ylabel), 3.2), 2, 1 + 3.5 * length(keyed)))
  graphics::plot.new()
  filled <- any(vapply(panel$layers, function(layer) layer$type %in% c("image", "regions"), NA))
  style <- if (filled) "i" else "r"
  graphics::plot.window(limits(panel, "x"), limits(panel, "y"),
    log = paste(c("x", "y")[c(panel$xlog, panel$ylog)], collapse = ""), xaxs = style, yaxs = style
  )
  for (layer in panel$layers) {
    draw_layer(layer)
  }
  draw_axis(1, shorten(panel$xticks, 14))
  draw_axis(2, yticks)
  graphics::box()
  graphics::title(shorten(title, 44), xlab = shorten(panel$xlabel, 44), font.main = 1, cex.main = 1)
  graphics::title(ylab = shorten(panel$ylabel, 44), line = max(left, 2))
  lapply(keyed, draw_key)
}

limits <- function(panel, axis) {
  ticks <- panel[[paste0(axis, "ticks")]]
  if (length(ticks)) {
    return(c(-0.5, length(ticks) - 0.5))
  }
  values <- unlist(lapply(panel$layers, function(layer) {
    spans <- layer$type == if (axis == "x") "intervals" else "band"
    own <- if (layer$type %in% c("image", "regions")) cell_edges(layer[[axis]]) else layer[[axis]]
    c(own, if (spans) c(layer$lower, layer$upper), if (layer$type == "bars" && axis == "x") 0)
  }))
  values <- values[is.finite(values) & (values > 0 | !panel[[paste0(axis, "log")]])]
  range(if (length(values)) values else 1)
}

draw_axis <- function(side, ticks) {
  if (length(ticks)) {
    graphics::axis(side, seq_along(ticks) - 1, ticks, las = 1, cex.axis = 0.8, gap.axis = 0.1)
  } else {
    graphics::axis(side, cex.axis = 0.8)
  }
}

legend_entries <- function(panel) {
  named <- Filter(function(layer) nzchar(layer$label) && layer$type != "image", panel$layers)
  entries <- lapply(named, function(layer) {
    data.frame(label = layer$label, color = layer$color, dot = layer$type == "points")
  })
  entries <- do.call(rbind, entries)
  if (length(entries)) entries[!duplicated(entries$label), ]
}

draw_legend <- function(entries, ...) {
  if (length(entries)) {
    graphics::legend(...,
      legend = paste(shorten(entries$label, 28), " "), col = entries$color, cex = 0.85,
      pch = ifelse(entries$dot, 16, NA), lty = ifelse(entries$dot, 0, 1), lwd = 2
    )
  }
}

# Long names often differ only at the end, so the middle is cut.
shorten <- function(text, most) {
  long <- nchar(text) > most
  ends <- substring(text[long], nchar(text[long]) - most %/% 2 + 3)
  text[long] <- paste0(substr(text[long], 1, most %/% 2), "..", ends)
  text
}
