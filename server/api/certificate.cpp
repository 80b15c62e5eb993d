// Loads a certificate, and first makes one if asked to.
#include "api/certificate.h"

#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <system_error>

#include "api/admission.h"
#include "api/json.h"
#include "api/log.h"
#include "api/machine.h"
#include "api/reach.h"
#include "storage/file.h"

namespace framescope::api {
namespace {

/// Agents pin it, so renewing it would mean a visit to each.
constexpr int kGeneratedDays = 3650;
/// Apple's systems trust none that lasts over 825 days.
constexpr int kPhoneDays = 800;
constexpr std::time_t kRenewalSeconds = std::time_t{30} * 86400;
constexpr std::size_t kMaxCertifiedHosts = 64;
constexpr const char* kCannotCertify = "cannot make a certificate";

template <class T, class Free>
std::unique_ptr<T, Free> owned(T* made, Free free) {
  if (made == nullptr) throw std::runtime_error("cannot make a key: " + wire::take_tls_error());
  return {made, free};
}

void require_openssl(bool done, const std::string& what) {
  if (!done) throw std::runtime_error(what + ": " + wire::take_tls_error());
}

template <class Write>
std::string pem_of(Write write) {
  const auto memory = owned(BIO_new(BIO_s_mem()), &BIO_free);
  require_openssl(write(memory.get()) == 1, "cannot write PEM");
  char* bytes = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &bytes);
  return {bytes, static_cast<std::size_t>(size)};
}

struct Draft {
  std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key;
  std::unique_ptr<X509, decltype(&X509_free)> certificate;
};

using Extensions = std::initializer_list<std::pair<int, std::string>>;

std::uint64_t random_serial() {
  std::uint64_t serial = 0;
  require_openssl(RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1,
                  kCannotCertify);
  return serial | 1U;
}

/// It signs itself if there is no `issuer`.
Draft issue(const std::string& subject, int days, Extensions extensions,
            const Draft* issuer = nullptr) {
  Draft made{owned(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), &EVP_PKEY_free),
             owned(X509_new(), &X509_free)};
  const Draft& signer = issuer != nullptr ? *issuer : made;
  X509* certificate = made.certificate.get();
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), random_serial());
  // A device's clock may be behind.
  X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, nullptr);
  X509_time_adj_ex(X509_getm_notAfter(certificate), days, 0, nullptr);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(subject.c_str()), -1, -1, 0);
  X509_set_issuer_name(certificate, X509_get_subject_name(signer.certificate.get()));
  X509_set_pubkey(certificate, made.key.get());

  X509V3_CTX context{};
  X509V3_set_ctx(&context, signer.certificate.get(), certificate, nullptr, nullptr, 0);
  for (const auto& each : extensions) {
    const auto extension =
        owned(X509V3_EXT_conf_nid(nullptr, &context, each.first, each.second.c_str()),
              &X509_EXTENSION_free);
    require_openssl(X509_add_ext(certificate, extension.get(), -1) == 1, kCannotCertify);
  }
  require_openssl(X509_sign(certificate, signer.key.get(), EVP_sha256()) > 0, kCannotCertify);
  return made;
}

std::string alternative_names(const std::vector<std::string>& hosts) {
  std::string names;
  for (const std::string& host : hosts) {
    names.append(names.empty() ? "" : ",").append(parse_ip(host) ? "IP:" : "DNS:").append(host);
  }
  return names;
}

std::string pem_of_certificate(X509* certificate) {
  return pem_of([&](BIO* out) { return PEM_write_bio_X509(out, certificate); });
}

/// `chain` follows the certificate in its file.
void store_pair(const TlsConfig& files, const Draft& pair, const std::string& chain = {}) {
  std::filesystem::create_directories(files.key.parent_path());
  // The certificate comes last: that it is there says that the pair is whole.
  std::filesystem::remove(files.certificate);
  write_privately(files.key, pem_of([&](BIO* out) {
                    return PEM_write_bio_PrivateKey(out, pair.key.get(), nullptr, nullptr, 0,
                                                    nullptr, nullptr);
                  }));
  write_privately(files.certificate, pem_of_certificate(pair.certificate.get()) + chain);
  using std::filesystem::perms;
  std::filesystem::permissions(files.certificate, perms::group_read | perms::others_read,
                               std::filesystem::perm_options::add);
  log(Level::kInfo, "made the certificate " + quote(files.certificate.string()));
}

void generate_pair(const TlsConfig& files, const std::vector<std::string>& hosts) {
  store_pair(files, issue("Framescope server", kGeneratedDays,
                          {{NID_subject_alt_name, alternative_names(hosts)},
                           {NID_basic_constraints, "critical,CA:FALSE"},
                           {NID_ext_key_usage, "serverAuth"}}));
}

void generate_for_phones(const TlsConfig& files, const std::vector<std::string>& hosts) {
  // A phone may hold several, from several machines, and tells them apart by name.
  const std::string name = "Framescope " + machine_name().substr(0, 30) + " " +
                           std::to_string(random_serial() % 1'000'000);
  const Draft root = issue(name, kPhoneDays,
                           {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                            {NID_key_usage, "critical,keyCertSign"},
                            {NID_subject_key_identifier, "hash"}});
  const Draft served = issue("Framescope server", kPhoneDays,
                             {{NID_subject_alt_name, alternative_names(hosts)},
                              {NID_basic_constraints, "critical,CA:FALSE"},
                              {NID_key_usage, "critical,digitalSignature"},
                              {NID_ext_key_usage, "serverAuth"},
                              {NID_authority_key_identifier, "keyid"}},
                             &root);
  store_pair(files, served, pem_of_certificate(root.certificate.get()));
}

bool is_good_for(X509* certificate, const std::vector<std::string>& hosts) {
  std::time_t soon = std::time(nullptr) + kRenewalSeconds;
  return X509_cmp_time(X509_get0_notAfter(certificate), &soon) > 0 &&
         std::all_of(hosts.begin(), hosts.end(), [&](const std::string& host) {
           return X509_check_ip_asc(certificate, host.c_str(), 0) == 1 ||
                  X509_check_host(certificate, host.data(), host.size(), 0, nullptr) == 1;
         });
}

/// So that a laptop which goes between home and the office is certified for both.
void add_addresses_of(X509* certificate, std::vector<std::string>& hosts) {
  const std::unique_ptr<GENERAL_NAMES, decltype(&GENERAL_NAMES_free)> names(
      static_cast<GENERAL_NAMES*>(
          X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)),
      GENERAL_NAMES_free);
  for (int at = 0; at < sk_GENERAL_NAME_num(names.get()) && hosts.size() < kMaxCertifiedHosts;
       ++at) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(names.get(), at);
    if (name->type != GEN_IPADD) continue;
    const auto size = static_cast<std::size_t>(ASN1_STRING_length(name->d.iPAddress));
    if (size != 4 && size != 16) continue;
    const std::string text = ip_text({ASN1_STRING_get0_data(name->d.iPAddress), size});
    if (std::count(hosts.begin(), hosts.end(), text) == 0) hosts.push_back(text);
  }
}

}  // namespace

void write_privately(const std::filesystem::path& file, std::string_view bytes) {
  const std::string partial = file.string() + ".partial";
  std::error_code error;
  std::filesystem::remove(partial, error);
  try {
    const storage::File out(partial, storage::File::kCreatePrivate);
    out.write(bytes);
    out.sync();
    std::filesystem::rename(partial, file, error);
  } catch (const storage::FileError& failure) {
    error = failure.cause();
  }
  if (error) throw std::system_error(error, "cannot write " + file.string());
}

Certificate load_certificate(const TlsConfig& config, const std::filesystem::path& archive,
                             const std::vector<std::string>& hosts) {
  TlsConfig files = config;
  if (files.certificate.empty()) {
    if (!files.generate) return {};
    files = {archive / "tls/certificate.pem", archive / "tls/key.pem"};
    if (!std::filesystem::exists(files.certificate)) generate_pair(files, hosts);
  }
  Certificate loaded{wire::new_tls_context(true), {}, false};
  SSL_CTX* context = loaded.context.get();
  // OpenSSL would ask on the terminal, and a service has none.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  const std::string certificate_name = quote(files.certificate.string());
  const std::string key_name = quote(files.key.string());
  require_openssl(
      SSL_CTX_use_PrivateKey_file(context, files.key.string().c_str(), SSL_FILETYPE_PEM) == 1,
      "cannot read a PEM key with no passphrase from " + key_name);
  require_openssl(
      SSL_CTX_use_certificate_chain_file(context, files.certificate.string().c_str()) == 1,
      "cannot read a PEM certificate from " + certificate_name);
  if (SSL_CTX_check_private_key(context) != 1) {
    throw std::runtime_error("the key " + key_name + " is not that of the first certificate in " +
                             certificate_name);
  }
  X509* certificate = SSL_CTX_get0_certificate(context);
  if (X509_cmp_current_time(X509_get0_notAfter(certificate)) < 0) {
    log(Level::kWarning, "the certificate " + certificate_name + " has expired");
  }
  loaded.fingerprint = wire::fingerprint_of(certificate);
  loaded.self_signed = X509_self_signed(certificate, 0) == 1;
  return loaded;
}

PhoneCertificate load_phone_certificate(const std::filesystem::path& folder,
                                        std::vector<std::string> hosts) {
  const TlsConfig files{folder / "certificate.pem", folder / "key.pem"};
  Certificate served;
  if (std::filesystem::exists(files.certificate)) served = load_certificate(files, {}, {});
  X509* last = served.context ? SSL_CTX_get0_certificate(served.context.get()) : nullptr;
  if (last == nullptr || !is_good_for(last, hosts)) {
    if (last != nullptr) add_addresses_of(last, hosts);
    generate_for_phones(files, hosts);
    served = load_certificate(files, {}, {});
  }
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(served.context.get(), static_cast<void*>(&chain));
  if (sk_X509_num(chain) < 1) {
    throw std::runtime_error(quote(files.certificate.string()) + " lacks its CA: delete the file");
  }
  return {served, pem_of_certificate(sk_X509_value(chain, sk_X509_num(chain) - 1))};
}

}  // namespace framescope::api
