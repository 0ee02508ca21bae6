// Input for the compiler workload: a large, mostly cold code footprint.
#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

template <class Key> std::string ranked(std::vector<Key> keys) {
  std::unordered_map<Key, int> counts;
  std::multimap<int, Key> by_count;
  std::sort(keys.begin(), keys.end());
  for (const Key &key : keys)
    counts[key]++;
  for (const auto &[key, count] : counts)
    by_count.emplace(count, key);
  std::ostringstream out;
  for (const auto &[count, key] : by_count)
    out << key << ' ' << count << '\n';
  return out.str();
}
template std::string ranked(std::vector<std::string>);
template std::string ranked(std::vector<double>);
template std::string ranked(std::vector<int>);
