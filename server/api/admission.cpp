// Each allowance is a token bucket, kept as the one time at which it will be full again.
#include "api/admission.h"

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "api/json.h"
#include "api/machine.h"
#include "schema/address.h"

namespace framescope::api {
namespace {

constexpr Subnet kMappedIpv4{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF}, 96};
constexpr std::size_t kIpv4Offset = 12;
constexpr unsigned kSecondsUntilRoom = 5;

/// One machine can use any address of its IPv6 /64, so that counts as one.
Ip account_key(Ip address) {
  if (!kMappedIpv4.holds(address)) std::fill(address.begin() + 8, address.end(), 0);
  return address;
}

/// Takes one from the allowance. If there is none, gives the whole seconds until there will be.
std::optional<unsigned> spend(Admission::Time& paid, Admission::Time now, double per_second,
                              double most) {
  using Seconds = std::chrono::duration<double>;
  if (per_second <= 0) return std::nullopt;
  const Admission::Time from = std::max(paid, now);
  const double early = Seconds(from - now).count() - (std::max(most, 1.0) - 1) / per_second;
  if (early > 1e-6) return static_cast<unsigned>(std::ceil(early));
  paid = from + std::chrono::duration_cast<Admission::Time::duration>(Seconds(1 / per_second));
  return std::nullopt;
}

std::string figure_of(double number) {
  Json json;
  json.value(number);
  return json.take();
}

}  // namespace

std::optional<Ip> parse_ip(std::string_view text) {
  const std::string ended(text);
  Ip address = kMappedIpv4.base;
  if (ended.find('\0') == std::string::npos &&
      (read_ip_text(ended, std::span(address).subspan(kIpv4Offset)) ||
       read_ip_text(ended, address))) {
    return address;
  }
  return std::nullopt;
}

std::string text_of(const Ip& address) {
  return ip_text(std::span(address).subspan(kMappedIpv4.holds(address) ? kIpv4Offset : 0));
}

bool Subnet::holds(const Ip& address) const {
  const std::size_t whole = bits / 8;
  return std::equal(base.begin(), base.begin() + whole, address.begin()) &&
         (bits % 8 == 0 || (base.at(whole) ^ address.at(whole)) >> (8 - bits % 8) == 0);
}

std::optional<Subnet> parse_subnet(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::optional<Ip> base = parse_ip(text.substr(0, slash));
  if (!base) return std::nullopt;
  const std::int64_t width = text.find(':') == std::string_view::npos ? 32 : 128;
  const std::optional<std::int64_t> bits =
      slash == std::string_view::npos ? width : parse_integer(text.substr(slash + 1));
  if (!bits || *bits < 0 || *bits > width) return std::nullopt;
  return Subnet{*base, static_cast<unsigned>(128 - width + *bits)};
}

Admission::Admission(const Limits& limits, const std::vector<std::string>& proxies,
                     Traffic& traffic)
    : limits_(limits), traffic_(traffic) {
  for (const std::string& text : proxies) {
    const std::optional<Subnet> subnet = parse_subnet(text);
    if (!subnet) throw std::invalid_argument("the proxy " + quote(text) + " is not an address");
    proxies_.push_back(*subnet);
  }
}

bool Admission::is_proxy(const Ip& peer) const {
  return std::any_of(proxies_.begin(), proxies_.end(),
                     [&](const Subnet& subnet) { return subnet.holds(peer); });
}

Ip Admission::client_of(const Ip& peer, std::string_view forwarded_for) const {
  Ip client = peer;
  while (is_proxy(client)) {
    const std::size_t last = forwarded_for.find_last_not_of(", \t");
    if (last == std::string_view::npos) break;
    const std::size_t first = forwarded_for.find_last_of(", \t", last) + 1;
    const std::string_view hop = forwarded_for.substr(first, last + 1 - first);
    forwarded_for = forwarded_for.substr(0, first);
    // Some proxies add the port.
    const auto with_port = wire::parse_authority(hop, 0);
    const std::optional<Ip> address = parse_ip(with_port ? with_port->host : hop);
    if (!address) break;
    client = *address;
  }
  return client;
}

Admission::Seat::Seat(Admission& admission) : admission_(admission) {
  const std::size_t most = admission_.limits_.connections;
  if (admission_.traffic_.connections >= most) {
    admission_.traffic_.count(Refusal::kConnections);
    throw TryLater(503, "the server has its limit of " + std::to_string(most) + " connections open",
                   kSecondsUntilRoom);
  }
  ++admission_.traffic_.connections;
}

Admission::Seat::~Seat() {
  vacate();
  --admission_.traffic_.connections;
}

void Admission::Seat::vacate() {
  if (client_) --admission_.accounts_[*client_].connections;
  client_.reset();
}

void Admission::Seat::give_to(const Ip& client) {
  vacate();
  const std::size_t most = admission_.limits_.connections_per_address;
  std::size_t& open = admission_.accounts_[account_key(client)].connections;
  if (most != 0 && open >= most) {
    admission_.traffic_.count(Refusal::kConnectionsPerAddress);
    throw TryLater(
        429, text_of(client) + " has its limit of " + std::to_string(most) + " connections open",
        kSecondsUntilRoom);
  }
  ++open;
  client_ = account_key(client);
}

void Admission::count_request(const Ip& client, Time now) {
  const double rate = limits_.requests_per_second;
  const auto wait =
      spend(accounts_[account_key(client)].requests_paid, now, rate, rate * kBurstSeconds);
  if (!wait) return;
  traffic_.count(Refusal::kRate);
  throw TryLater(
      429, text_of(client) + " is over its limit of " + figure_of(rate) + " requests a second",
      *wait);
}

void Admission::count_bad_token(const Ip& client, Time now) {
  traffic_.count(Refusal::kBadToken);
  const double most = limits_.bad_tokens_per_minute;
  const auto wait = spend(accounts_[account_key(client)].bad_tokens_paid, now, most / 60, most);
  if (!wait) return;
  throw TryLater(
      429, text_of(client) + " is over its limit of " + figure_of(most) + " bad tokens a minute",
      *wait);
}

void Admission::tidy(Time now) {
  std::erase_if(accounts_, [now](const auto& entry) {
    const Account& account = entry.second;
    return account.connections == 0 &&
           std::max(account.requests_paid, account.bad_tokens_paid) <= now;
  });
}

std::string base_url_of(const Arrival& arrival, const Config& config, const Listening& listening) {
  std::optional<wire::Address> direct = wire::parse_authority(arrival.host, arrival.tls ? 443 : 80);
  if (!direct || direct->host.empty()) {
    return config.public_url.empty() ? listening.local_url : config.public_url;
  }
  direct->tls = arrival.tls;
  const bool from_own_page = arrival.origin == direct->url();
  direct->prefix = config.prefix;
  if (config.public_url.empty() || from_own_page || arrival.at_phone_port) return direct->url();
  // A proxy that does not pass Host on looks like a caller on this machine.
  const std::string known = std::get<wire::Address>(wire::parse_address(config.public_url)).host;
  const bool by_public_url = arrival.from_proxy || is_loopback(direct->bracketed()) ||
                             boost::iequals(direct->host, known, std::locale::classic());
  return by_public_url ? config.public_url : direct->url();
}

void remove_prefix(Request& request, std::string_view prefix) {
  std::string start;
  auto segment = request.path.begin();
  while (segment != request.path.end() && start.size() < prefix.size()) start += "/" + *segment++;
  if (start == prefix) request.path.erase(request.path.begin(), segment);
}

}  // namespace framescope::api
