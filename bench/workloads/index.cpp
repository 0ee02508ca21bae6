// Ordinary C++: virtual calls, containers, strings and many allocations.
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

struct Token {
  virtual ~Token() = default;
  virtual std::string key() const = 0;
};
struct Short : Token {
  std::string text;
  explicit Short(std::string word) : text(std::move(word)) {
  }
  std::string key() const override {
    return "a short word: " + text;
  }
};
struct Long : Token {
  std::string text;
  explicit Long(std::string word) : text(std::move(word)) {
  }
  std::string key() const override {
    return "a long word: " + text;
  }
};

static std::unique_ptr<Token> classify(const std::string &word) {
  if (word.size() < 6)
    return std::make_unique<Short>(word);
  return std::make_unique<Long>(word);
}

int main(int, char **argv) {
  std::ifstream in(argv[1]);
  std::map<std::string, std::vector<int>> index;
  int number = 0;
  for (std::string line; std::getline(in, line); number++) {
    std::istringstream words(line);
    for (std::string word; words >> word;)
      index[classify(word)->key()].push_back(number);
  }
  std::cout << index.size() << '\n';
}
