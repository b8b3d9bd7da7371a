package io.github.concurrencylimiter.spring.client;

import java.lang.reflect.Array;
import java.net.URI;
import java.util.ArrayList;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.springframework.beans.BeanUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.support.WebClientAdapter;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.invoker.HttpExchangeAdapter;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** The ways in which an application comes by a client. Each gives a function from a URL to the body there. */
@SuppressWarnings({"ImmutableEnumChecker", "removal"}) // The functions have no state. RestTemplate.
enum Kind {
    REST_CLIENT(context -> of(restClients(context).build())),
    REST_CLIENT_WITH_ANOTHER_FACTORY(context -> of(restClients(context)
            .clone()
            .requestFactory(new JdkClientHttpRequestFactory())
            .build()
            .mutate()
            .requestFactory(new SimpleClientHttpRequestFactory())
            .build())),
    REST_TEMPLATE(context -> of(template(context))),
    REST_TEMPLATE_WITH_OTHER_INTERCEPTORS(context -> {
        var template = template(context);
        template.setInterceptors(new ArrayList<>());
        return of(template);
    }),
    REST_TEMPLATE_WITH_ANOTHER_FACTORY(context -> url -> {
        var template = template(context);
        template.setRequestFactory(new SimpleClientHttpRequestFactory());
        return template.getForObject(url, String.class);
    }),
    REST_CLIENT_FROM_A_TEMPLATE(context -> of(RestClient.create(template(context)))),
    WEB_CLIENT(context -> of(webClients(context).build())),
    HTTP_EXCHANGE(context -> of(RestClientAdapter.create(restClients(context).build()))),
    HTTP_EXCHANGE_ON_WEB_CLIENT(
            context -> of(WebClientAdapter.create(webClients(context).build()))),
    OWN_REST_CLIENT(context -> of(context.getBean("ownRestClient", RestClient.class))),
    OWN_REST_CLIENT_FROM_BOOTS_BUILDER(context -> of(context.getBean("builtRestClient", RestClient.class))),
    OWN_REST_CLIENT_BUILDER(context ->
            of(context.getBean("ownRestClients", RestClient.Builder.class).build())),
    OWN_REST_TEMPLATE(context -> of(context.getBean(org.springframework.web.client.RestTemplate.class))),
    OWN_REST_TEMPLATE_BUILDER(context -> of(build(context.getBean("ownTemplates")))),
    OWN_WEB_CLIENT(context -> of(context.getBean(WebClient.class))),
    OWN_WEB_CLIENT_BUILDER(context ->
            of(context.getBean("ownWebClients", WebClient.Builder.class).build()));

    interface Api {
        @GetExchange
        String get(URI url);
    }

    /** The builders are declared as objects, lest Boot's own back off. */
    static class OwnBeans {
        @Bean
        RestClient ownRestClient() {
            return RestClient.create();
        }

        @Bean
        RestClient builtRestClient(ApplicationContext context) {
            return restClients(context).build();
        }

        @Bean
        Object ownRestClients() {
            return RestClient.builder();
        }

        @Bean
        org.springframework.web.client.RestTemplate ownTemplate() {
            return new org.springframework.web.client.RestTemplate();
        }

        @Bean
        Object ownTemplates(ApplicationContext context) {
            Class<?> type = context.getBean("restTemplateBuilder").getClass();
            var withCustomizers = type.getConstructors()[0];
            return BeanUtils.instantiateClass(
                    withCustomizers, Array.newInstance(withCustomizers.getParameterTypes()[0].componentType(), 0));
        }

        @Bean
        WebClient ownWebClient() {
            return WebClient.create();
        }

        @Bean
        Object ownWebClients() {
            return WebClient.builder();
        }
    }

    private final Function<ApplicationContext, UnaryOperator<String>> make;

    Kind(Function<ApplicationContext, UnaryOperator<String>> make) {
        this.make = make;
    }

    UnaryOperator<String> in(ApplicationContext context) {
        return make.apply(context);
    }

    static RestClient.Builder restClients(ApplicationContext context) {
        return context.getBean("restClientBuilder", RestClient.Builder.class);
    }

    static WebClient.Builder webClients(ApplicationContext context) {
        return context.getBean("webClientBuilder", WebClient.Builder.class);
    }

    static org.springframework.web.client.RestTemplate template(ApplicationContext context) {
        return build(context.getBean("restTemplateBuilder"));
    }

    /** The builder's package differs between Boot 3 and 4. */
    static org.springframework.web.client.RestTemplate build(Object templateBuilder) {
        return ReflectionTestUtils.invokeMethod(templateBuilder, "build");
    }

    static UnaryOperator<String> of(RestClient client) {
        return url -> client.get().uri(url).retrieve().body(String.class);
    }

    static UnaryOperator<String> of(org.springframework.web.client.RestTemplate template) {
        return url -> template.getForObject(url, String.class);
    }

    static UnaryOperator<String> of(WebClient client) {
        return url -> client.get().uri(url).retrieve().bodyToMono(String.class).block();
    }

    private static UnaryOperator<String> of(HttpExchangeAdapter adapter) {
        Api api = HttpServiceProxyFactory.builderFor(adapter).build().createClient(Api.class);
        return url -> api.get(URI.create(url));
    }
}
