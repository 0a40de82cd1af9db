import SwaggerUI from "swagger-ui-dist/swagger-ui-bundle.js";

SwaggerUI({ url: "/openapi.json", dom_id: "#docs", validatorUrl: null });
