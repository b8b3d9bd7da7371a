package io.github.concurrencylimiter.spring.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.http.client.autoconfigure.service.HttpServiceClientPropertiesAutoConfiguration;
import org.springframework.boot.restclient.autoconfigure.service.HttpServiceClientAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer;
import org.springframework.web.service.registry.HttpServiceGroup.ClientType;
import org.springframework.web.service.registry.ImportHttpServices;

/** The clients of {@code @ImportHttpServices}, whose builders are not beans. */
class ImportedServicesBoot4Test extends ConfiguredClients {

    @ImportHttpServices(types = Kind.Api.class)
    static class Plain {}

    @ImportHttpServices(types = Kind.Api.class)
    static class WithAnotherFactory {
        @Bean
        RestClientHttpServiceGroupConfigurer factory() {
            return groups ->
                    groups.forEachClient((group, builder) -> builder.requestFactory(new JdkClientHttpRequestFactory()));
        }
    }

    @ImportHttpServices(types = Kind.Api.class, clientType = ClientType.WEB_CLIENT)
    static class OnWebClient {}

    @ParameterizedTest
    @ValueSource(classes = {Plain.class, WithAnotherFactory.class, OnWebClient.class})
    void serverNeverSeesMoreSlowDownloadsThanTheLimit(Class<?> services) {
        runner.withConfiguration(AutoConfigurations.of(
                        HttpServiceClientPropertiesAutoConfiguration.class, HttpServiceClientAutoConfiguration.class))
                .withUserConfiguration(services)
                .withPropertyValues(LIMITER + "queue-size=10")
                .run(context -> {
                    assertAtMostTwoDownloadsAtOnce(
                            List.of(url -> context.getBean(Kind.Api.class).get(URI.create(url))));

                    assertThat(limiter(context).stats().admitted()).isEqualTo(6);
                    assertIdle(context);
                });
    }
}
