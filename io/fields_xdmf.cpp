#include "io/fields_xdmf.hpp"

#include "results/text.hpp"

namespace oth {
namespace {

std::string data_item(const std::string& dimensions, const std::string& path, bool integer = false) {
  return fmt::format(
      R"(<DataItem Dimensions="{}" NumberType="{}" Precision="{}" Format="HDF">fields.h5:/{}</DataItem>)",
      dimensions, integer ? "Int" : "Float", integer ? 4 : 8, path);
}

std::string source_suffix(std::size_t source, std::size_t sources) {
  return sources > 1 ? fmt::format("_source_{}", source + 1) : "";
}

void append_cells(std::string& text, const CellRegion& region, double hz,
                  const std::vector<std::string>& solves) {
  append(text, "<Grid Name=\"{}\" GridType=\"Uniform\">\n <Time Value=\"{}\"/>\n", region.name, hz);
  append(text,
         " <Topology TopologyType=\"{}\" NumberOfElements=\"{}\" NodesPerElement=\"{}\">{}</Topology>\n",
         region.corners == 2 ? "Polyline" : "Quadrilateral", region.cells, region.corners,
         data_item(fmt::format("{} {}", region.cells, region.corners), region.name + "/cells", true));
  append(text, " <Geometry GeometryType=\"XYZ\">{}</Geometry>\n",
         data_item(fmt::format("{} 3", region.cells * region.corners), region.name + "/points"));
  for (std::size_t source = 0; source < solves.size(); ++source) {
    for (const std::string_view part : {"abs", "re", "im"}) {
      const bool scalar = part == "abs";
      const std::string name = fmt::format("{}_{}", region.symbol, part);
      append(text, " <Attribute Name=\"{}{}\" AttributeType=\"{}\" Center=\"Cell\">{}</Attribute>\n", name,
             source_suffix(source, solves.size()), scalar ? "Scalar" : "Vector",
             data_item(fmt::format("{}{}", region.cells, scalar ? "" : " 3"),
                       fmt::format("{}/{}/{}", region.name, solves[source], name)));
    }
  }
  text += "</Grid>\n";
}

void append_grid(std::string& text, const FieldRegion& region, double hz,
                 const std::vector<std::string>& solves, bool has_sar) {
  const Box& nodes = region.nodes;
  const std::string shape = fmt::format("{} {} {}", nodes.size(2), nodes.size(1), nodes.size(0));
  append(text, "<Grid Name=\"{}\" GridType=\"Uniform\">\n", region.name);
  if (!solves.empty()) append(text, " <Time Value=\"{}\"/>\n", hz);
  append(text,
         " <Topology TopologyType=\"3DRectMesh\" Dimensions=\"{}\"/>\n <Geometry GeometryType=\"VXVYVZ\">\n",
         shape);
  for (int axis = 0; axis < 3; ++axis) {
    append(text, "  {}\n", data_item(std::to_string(nodes.size(axis)), region.name + "/" + "xyz"[axis]));
  }
  text += " </Geometry>\n";
  const auto attribute = [&](const std::string& name, const char* type, const std::string& item) {
    append(text, " <Attribute Name=\"{}\" AttributeType=\"{}\" Center=\"Node\">{}</Attribute>\n", name, type,
           item);
  };
  if (!solves.empty()) attribute("material", "Scalar", data_item(shape, region.name + "/material", true));
  for (std::size_t source = 0; source < solves.size(); ++source) {
    const std::string suffix = source_suffix(source, solves.size());
    if (has_sar)
      attribute("SAR" + suffix, "Scalar",
                data_item(shape, fmt::format("{}/{}/SAR", region.name, solves[source])));
    for (const char* part : {"E_re", "E_im", "H_re", "H_im"}) {
      attribute(part + suffix, "Vector",
                data_item(shape + " 3", fmt::format("{}/{}/{}", region.name, solves[source], part)));
    }
  }
  text += "</Grid>\n";
}

}  // namespace

std::string xdmf_text(const std::vector<FieldRegion>& regions, bool has_sar,
                      const std::vector<CellRegion>& currents) {
  // ParaView's Xdmf3 reader takes the first element for the domain.
  std::string text =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Xdmf Version=\"2.0\">\n"
      "<Domain>\n<Information Name=\"oth_cuda format\" Value=\"1\"/>\n";
  for (const FieldRegion& region : regions) {
    if (region.solves.empty()) {
      // The bare mesh would only hide the fields.
      if (regions.size() == 1 && currents.empty()) append_grid(text, region, 0, {}, false);
      continue;
    }
    append(text, "<Grid Name=\"{}\" GridType=\"Collection\" CollectionType=\"Temporal\">\n", region.name);
    for (const auto& [hz, solves] : region.solves) append_grid(text, region, hz, solves, has_sar);
    text += "</Grid>\n";
  }
  for (const CellRegion& region : currents) {
    append(text, "<Grid Name=\"{}\" GridType=\"Collection\" CollectionType=\"Temporal\">\n", region.name);
    for (const auto& [hz, solves] : region.solves) append_cells(text, region, hz, solves);
    text += "</Grid>\n";
  }
  return text + "</Domain>\n</Xdmf>\n";
}

}  // namespace oth
