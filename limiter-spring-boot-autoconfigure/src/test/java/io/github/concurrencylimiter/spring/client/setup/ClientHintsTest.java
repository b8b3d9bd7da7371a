package io.github.concurrencylimiter.spring.client.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.proxies;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;

import org.junit.jupiter.api.Test;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

class ClientHintsTest {

    private final RuntimeHints hints = new RuntimeHints();

    @Test
    void proxiesAndPrivateFieldsHaveHints() {
        new ClientLibrary.Hints().registerHints(hints, getClass().getClassLoader());

        assertThat(hints)
                .matches(proxies().forInterfaces(RestClient.class))
                .matches(proxies().forInterfaces(RestClient.Builder.class))
                .matches(proxies().forInterfaces(WebClient.Builder.class))
                .matches(reflection().onType(FeignAdapter.Limiting.class));
        assertThat(hints.proxies().jdkProxyHints())
                .flatMap(proxy -> proxy.getProxiedInterfaces())
                .anyMatch(type -> type.getSimpleName().equals("RestTemplateCustomizer"));
        assertThat(hints.reflection().typeHints().flatMap(type -> type.fields()))
                .map(field -> field.getName())
                .containsExactlyInAnyOrder("requestFactory", "clientRequestFactory", "requestFactory", "interceptors");
    }

    @Test
    void absentLibrariesHaveNone() {
        new ClientLibrary.Hints().registerHints(hints, new FilteredClassLoader("org.springframework.web", "feign"));

        assertThat(hints.proxies().jdkProxyHints()).isEmpty();
        assertThat(hints.reflection().typeHints()).isEmpty();
    }
}
