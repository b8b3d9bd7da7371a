package io.github.concurrencylimiter.spring.client.setup;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.util.ClassUtils;

/**
 * A kind of HTTP client. Its types are known by name: any may be absent, and Boot 3 and 4 keep them in different
 * packages.
 *
 * @param customizers the interfaces whose beans are shown each client or builder that the framework makes
 * @param groupConfigurers the same for the clients of {@code @ImportHttpServices}, which Spring 7 brought
 */
record ClientLibrary(
        String client, List<String> customizers, List<String> groupConfigurers, Supplier<ClientAdapter> adapter) {

    // Lambdas, since a constructor reference would load its class, and with it a library that may be absent.
    private static final List<ClientLibrary> ALL = List.of(
            new ClientLibrary(
                    "org.springframework.web.client.RestClient",
                    List.of(
                            "org.springframework.boot.restclient.RestClientCustomizer",
                            "org.springframework.boot.web.client.RestClientCustomizer"),
                    List.of("org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer"),
                    () -> new RestClientAdapter()),
            new ClientLibrary(
                    "org.springframework.web.client.RestTemplate",
                    List.of(
                            "org.springframework.boot.restclient.RestTemplateCustomizer",
                            "org.springframework.boot.web.client.RestTemplateCustomizer"),
                    List.of(),
                    () -> new RestTemplateAdapter()),
            new ClientLibrary(
                    "org.springframework.web.reactive.function.client.WebClient",
                    List.of(
                            "org.springframework.boot.webclient.WebClientCustomizer",
                            "org.springframework.boot.web.reactive.function.client.WebClientCustomizer"),
                    List.of(
                            "org.springframework.web.reactive.function.client.support.WebClientHttpServiceGroupConfigurer"),
                    () -> new WebClientAdapter()),
            new ClientLibrary(
                    "feign.Feign",
                    List.of("org.springframework.cloud.openfeign.FeignBuilderCustomizer"),
                    List.of(),
                    () -> new FeignAdapter()));

    static List<ClientLibrary> present(@Nullable ClassLoader loader) {
        return ALL.stream()
                .filter(library -> ClassUtils.isPresent(library.client, loader))
                .toList();
    }

    static List<Class<?>> presentTypes(List<String> names, @Nullable ClassLoader loader) {
        return names.stream()
                .filter(name -> ClassUtils.isPresent(name, loader))
                .<Class<?>>map(name -> ClassUtils.resolveClassName(name, loader))
                .toList();
    }

    /** Tells Spring AOT of what is found by name. */
    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            for (ClientLibrary library : present(loader)) {
                hints.reflection().registerTypeIfPresent(loader, library.client);
                library.adapter.get().registerHints(hints);
                Customizers.registerHints(library, hints, loader);
            }
        }
    }
}
