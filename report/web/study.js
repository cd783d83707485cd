// One quantity of a study against one of its parameters or the frequency, with a curve for each of the rest.

SECTIONS.study = (parent, {axes, series}) => {
  if (series.length === 0) return null;
  const frequency = axes[axes.length - 1];
  const unit = frequencyUnit(largest(frequency.values));
  Object.assign(frequency, {unit: unit.name, values: frequency.values.map((hz) => hz / unit.hz)});
  const counts = axes.map((axis) => new Set(axis.values).size);
  const varied = axes.filter((_, index) => counts[index] > 1 || index === 0);
  const menus = {quantity: {label: "Quantity", options: series.map(({name, unit}) => withUnit(name, unit))},
                 axis: {label: "Against", options: varied.map(({name}) => name),
                        chosen: Math.max(varied.indexOf(axes[counts.lastIndexOf(largest(counts))]), 0)}};
  const start = addControls(parent, menus, (chosen) => {
    const along = varied[chosen.axis];
    const quantity = series[chosen.quantity];
    const rows = range(quantity.values.length).filter((row) => quantity.values[row] !== null)
      .sort((a, b) => along.values[a] - along.values[b]);
    const curves = groupBy(rows, (row) => varied.filter((axis) => axis !== along)
      .map((axis) => `${axis.name} = ${shortNumber(axis.values[row])} ${unitSign(axis.unit)}`.trim()).join(", "));
    const traces = [...curves].map(([name, members], index) => ({
      x: members.map((row) => along.values[row]), y: members.map((row) => quantity.values[row]), name: asText(name),
      mode: members.length > 41 ? "lines" : "lines+markers", line: {width: 2, color: rampColour(index, curves.size)}}));
    return draw(traces, {xaxis: axisLayout(asText(withUnit(along.name, along.unit))), legend: {},
                         yaxis: axisLayout(asText(withUnit(quantity.name, quantity.unit))), showlegend: curves.size > 1});
  });
  const draw = addFigure(parent, "study", "", "wide tall");
  return start();
};
