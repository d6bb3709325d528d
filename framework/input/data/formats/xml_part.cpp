#include "input/data/formats/xml_part.hpp"

#include <expat.h>

#include <exception>
#include <memory>
#include <new>

namespace thetahat::data {
namespace {

// Expat keeps every open element, and the whole of an unfinished tag, in memory.
constexpr std::size_t deepest_element = 100;
constexpr XML_Index longest_tag = 10'000'000;

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

class XmlStream {
 public:
  XmlStream(const DataFile& file, const std::string& part, const XmlHandlers& handlers)
      : file_(file), part_(part), handlers_(handlers) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), on_open, on_close);
    if (handlers.text) XML_SetCharacterDataHandler(parser_.get(), on_text);
    XML_SetStartDoctypeDeclHandler(parser_.get(), on_document_type);
  }

  void feed(std::string_view piece, bool is_last) {
    const XML_Status status = XML_Parse(parser_.get(), piece.data(), static_cast<int>(piece.size()),
                                        static_cast<int>(is_last));
    if (failure_) std::rethrow_exception(failure_);
    if (status != XML_STATUS_OK) throw fault(XML_ErrorString(XML_GetErrorCode(parser_.get())));
    fed_ += std::ssize(piece);
    parsed_ = std::max(parsed_, XML_GetCurrentByteIndex(parser_.get()));
    if (fed_ - parsed_ > longest_tag) throw fault("a tag does not end");
  }

 private:
  InputError fault(const std::string& what) const {
    return file_.damaged("in its part " + part_ + ", " + what);
  }

  /// An exception must not pass through Expat, which is C.
  template <class Step>
  static void guarded(void* stream, Step step) {
    XmlStream& self = *static_cast<XmlStream*>(stream);
    try {
      if (!self.failure_) step(self);
    } catch (...) {
      self.failure_ = std::current_exception();
      XML_StopParser(self.parser_.get(), XML_FALSE);
    }
  }

  static void on_open(void* stream, const char* name, const char** attributes) {
    guarded(stream, [&](XmlStream& self) {
      if (++self.depth_ > deepest_element) throw self.fault("elements are nested too deep");
      self.handlers_.open({without_prefix(name), attributes});
    });
  }

  static void on_close(void* stream, const char* name) {
    guarded(stream, [&](XmlStream& self) {
      --self.depth_;
      if (self.handlers_.close) self.handlers_.close(without_prefix(name));
    });
  }

  static void on_text(void* stream, const char* text, int size) {
    guarded(stream, [&](XmlStream& self) {
      self.handlers_.text({text, static_cast<std::size_t>(size)});
    });
  }

  /// No workbook has one, and its entities could expand past the limit on size.
  static void on_document_type(void* stream, const char* /*name*/, const char* /*system_id*/,
                               const char* /*public_id*/, int /*has_subset*/) {
    guarded(stream, [](XmlStream& self) { throw self.fault("there is a document type"); });
  }

  const DataFile& file_;
  const std::string& part_;
  const XmlHandlers& handlers_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate(nullptr),
                                                                  XML_ParserFree};
  std::exception_ptr failure_;
  std::size_t depth_ = 0;
  XML_Index fed_ = 0, parsed_ = 0;
};

}  // namespace

std::string_view XmlElement::operator[](std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (without_prefix(pair[0]) == attribute) return pair[1];
  }
  return {};
}

void read_xml_part(ZipArchive& archive, const std::string& part, const XmlHandlers& handlers) {
  XmlStream stream(archive.file(), part, handlers);
  archive.read(part, [&](std::string_view piece) { stream.feed(piece, false); });
  stream.feed({}, true);
}

}  // namespace thetahat::data
