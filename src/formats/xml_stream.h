// Runs through an XML document, which may stop anywhere. One that declares entities is refused, so
// nothing expands and no other file is opened.
#pragma once
#include "formats/input.h"

enum { XML_DEPTH_LIMIT = 64 };

// Names and values in turn, and then null.
typedef const char **XmlAttributes;

// A function that fails sets the cause in the error that xml_stream_read() was given, which adds
// the position.
typedef struct {
  bool (*open)(void *context, const char *name, XmlAttributes attributes);
  // `text` is what stands since the last tag, trimmed.
  bool (*close)(void *context, Str text);
  // Optional. An empty element that comes by the million. Where its attributes are whole numbers,
  // it is read without expat, in a fifth of the time.
  const char *plain_name;
} XmlVisitor;

// Empty if it is absent.
Str xml_attribute(XmlAttributes attributes, const char *name);

bool xml_stream_read(Input *input, const XmlVisitor *visitor, void *context, Error *error);
