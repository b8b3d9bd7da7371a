package io.github.concurrencylimiter.spring.client.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing here is sent anywhere. */
class UrlPatternTest {

    private static UrlPattern pattern(String text) {
        return UrlPattern.parse(text, "the url");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ' ', textBlock = """
            https://api.example/** https://api.example
            https://api.example/** https://api.example/a/b?c=d#e
            https://api.example/** HTTPS://API.Example./a
            https://api.example/** https://api.example:443/a
            https://api.example/** https://user:secret@api.example/a
            HTTPS://API.example:443/** https://api.example/a
            http://api.example:80/a http://api.example/a?b=/c
            https://api.example https://api.example/a/b
            https://api.example/ https://api.example/a/b
            https://api.example/a https://api.example/a/
            https://api.example/a/ https://api.example/a
            https://api.example/v1/** https://api.example//v1//a
            https://api.example/v1/** https://api.example/v2/../v1/a
            https://api.example/café https://api.example/caf%C3%A9
            https://api.example/orders/{id}/* https://api.example/orders/7/lines
            https://*.hooks.example/** https://a.hooks.example/x
            https://*.hooks.example/** https://a.b.hooks.example/x
            https://api-*.example/** https://api-eu.example/x
            *://api.example/** http://api.example/a
            *://api.example/** https://api.example:443/a
            http://*:*/** http://api.example:8080/a
            http://order_service:8080/** http://Order_Service:8080/a
            http://[::1]:8080/** http://[::1]:8080/a
            http://[::1]/** http://[::1]:80/a
            """)
    void matches(String pattern, URI url) {
        assertThat(pattern(pattern).matches(url)).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ' ', textBlock = """
            https://api.example/** http://api.example/a
            https://api.example/** https://api.example:8443/a
            https://api.example/** https://api.example:80/a
            https://api.example/** https://api.example.other.example/a
            https://api.example/** https://api.example@other.example/a
            https://api.example/** https://other.example/api.example
            https://api.example/** /a
            https://api.example/** mailto:someone@api.example
            https://api.example/a https://api.example/a/b
            https://api.example/a https://api.example/A
            https://api.example/v1/** https://api.example/v10
            https://api.example/v1/** https://api.example/v2?next=/v1/a
            https://*.hooks.example/** https://hooks.example/x
            https://*.hooks.example/** https://webhooks.example/x
            https://*.hooks.example/** https://other.example/a.hooks.example
            *://api.example/** http://api.example:443/a
            """)
    void doesNotMatch(String pattern, URI url) {
        assertThat(pattern(pattern).matches(url)).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            secret.example/** | does not start with http://
            /secret/** | does not start with http://
            ftp://secret.example/** | does not start with http://
            https:///secret | its host
            https://secret example/** | its host
            https://secret.example** /a | its host
            https://{secret}.example/** | its host
            https://user:secret@api.example/** | a password
            https://api.example/a?key=secret | a query
            https://api.example/a#secret | a fragment
            https://api.example:secret/** | its port
            https://secret.example:65536/** | its port
            https://secret.example:0/** | its port
            https://api.example/secret/{id | its path does not parse
            https://api.example/secret/**/a | its path does not parse
            https://api.example/secret%20a | percent-encoding
            https://api.example/**,https://secret.example/** | a second URL
            """)
    void mistakeIsNamedButNotQuoted(String pattern, String cause) {
        assertThatThrownBy(() -> pattern(pattern))
                .isInstanceOf(LimiterSetupException.class)
                .hasMessageStartingWith("the url is not a URL pattern")
                .hasMessageContaining(cause)
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ' ', textBlock = """
            https://a.example https://a.example/v1/** true
            https://*.example/** https://*.eu.example:443/a true
            *://*:*/** http://a.example:8080/a true
            https://a.example/v1/** https://a.example/** false
            https://a.example/** https://*.example/** false
            https://a.example/** *://a.example/** false
            https://a.example/** https://a.example:*/** false
            """)
    void coversOnlyWhatItIsSureToMatch(String wide, String narrow, boolean covers) {
        assertThat(pattern(wide).covers(pattern(narrow))).isEqualTo(covers);
    }
}
