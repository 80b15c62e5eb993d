// Loads a certificate, and first makes one if asked to.
#include "api/certificate.h"

#include <fcntl.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <system_error>

#include "api/admission.h"
#include "api/json.h"
#include "api/log.h"

namespace framescope::api {
namespace {

/// Agents pin it, so renewing it would mean a visit to each.
constexpr int kGeneratedDays = 3650;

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

void generate_pair(const TlsConfig& files, const std::vector<std::string>& hosts) {
  const std::string failed = "cannot make a certificate";
  const auto key = owned(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), &EVP_PKEY_free);
  const auto held = owned(X509_new(), &X509_free);
  X509* certificate = held.get();
  std::uint64_t serial = 0;
  require_openssl(RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1,
                  failed);
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial | 1U);
  // A device's clock may be behind.
  X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, nullptr);
  X509_time_adj_ex(X509_getm_notAfter(certificate), kGeneratedDays, 0, nullptr);
  X509_NAME* name = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("Framescope server"), -1, -1,
                             0);
  X509_set_issuer_name(certificate, name);
  X509_set_pubkey(certificate, key.get());

  std::string names;
  for (const std::string& host : hosts) {
    names.append(names.empty() ? "" : ",").append(parse_ip(host) ? "IP:" : "DNS:").append(host);
  }
  const auto extend = [&](int kind, const char* value) {
    const auto extension =
        owned(X509V3_EXT_conf_nid(nullptr, nullptr, kind, value), &X509_EXTENSION_free);
    require_openssl(X509_add_ext(certificate, extension.get(), -1) == 1, failed);
  };
  extend(NID_subject_alt_name, names.c_str());
  extend(NID_basic_constraints, "critical,CA:FALSE");
  extend(NID_ext_key_usage, "serverAuth");
  require_openssl(X509_sign(certificate, key.get(), EVP_sha256()) > 0, failed);

  std::filesystem::create_directories(files.key.parent_path());
  // The certificate comes last: that it is there says that the pair is whole.
  write_privately(files.key, pem_of([&](BIO* out) {
                    return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr,
                                                    nullptr);
                  }));
  write_privately(files.certificate,
                  pem_of([&](BIO* out) { return PEM_write_bio_X509(out, certificate); }));
  using std::filesystem::perms;
  std::filesystem::permissions(files.certificate, perms::group_read | perms::others_read,
                               std::filesystem::perm_options::add);
  log(Level::kInfo, "made the certificate " + quote(files.certificate.string()));
}

}  // namespace

void write_privately(const std::filesystem::path& file, std::string_view bytes) {
  const std::string partial = file.string() + ".partial";
  unlink(partial.c_str());
  const int handle = open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  const bool written =
      handle >= 0 &&
      write(handle, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size()) &&
      fsync(handle) == 0 && rename(partial.c_str(), file.c_str()) == 0;
  const int cause = errno;
  if (handle >= 0) close(handle);
  if (!written) {
    throw std::system_error(cause, std::generic_category(), "cannot write " + file.string());
  }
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
  require_openssl(SSL_CTX_use_PrivateKey_file(context, files.key.c_str(), SSL_FILETYPE_PEM) == 1,
                  "cannot read a PEM key with no passphrase from " + key_name);
  require_openssl(SSL_CTX_use_certificate_chain_file(context, files.certificate.c_str()) == 1,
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

}  // namespace framescope::api
